<?xml version='1.0' encoding='utf-8'?>
<robot name="laptop">
  <link name="laptop">
    <inertial>
      <mass value="1" />
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <mesh filename="laptop/laptop_deck.obj" />
      </geometry>
      <material name="laptop_deck">
        <color rgba="0.74 0.76 0.8 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="laptop/laptop_deck.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="laptop/laptop_keys.obj" />
      </geometry>
      <material name="laptop_keys">
        <color rgba="0.4 0.42 0.46 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="laptop/laptop_keys.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="laptop/laptop_lid.obj" />
      </geometry>
      <material name="laptop_lid">
        <color rgba="0.74 0.76 0.8 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="laptop/laptop_lid.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="laptop/laptop_display.obj" />
      </geometry>
      <material name="laptop_display">
        <color rgba="0.17 0.21 0.3 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="laptop/laptop_display.obj" />
      </geometry>
    </collision>
  </link>
</robot>