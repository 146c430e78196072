<?xml version='1.0' encoding='utf-8'?>
<robot name="jaco">
  <link name="base">
    <inertial>
      <mass value="1" />
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <mesh filename="jaco/base_mount.obj" />
      </geometry>
      <material name="base_mount">
        <color rgba="0.55 0.57 0.61 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/base_mount.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="jaco/base_shell.obj" />
      </geometry>
      <material name="base_shell">
        <color rgba="0.15 0.16 0.19 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/base_shell.obj" />
      </geometry>
    </collision>
  </link>
  <link name="link_1">
    <inertial>
      <mass value="1" />
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <mesh filename="jaco/link_1_shell.obj" />
      </geometry>
      <material name="link_1_shell">
        <color rgba="0.15 0.16 0.19 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_1_shell.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="jaco/link_1_ring.obj" />
      </geometry>
      <material name="link_1_ring">
        <color rgba="0.78 0.8 0.83 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_1_ring.obj" />
      </geometry>
    </collision>
  </link>
  <joint name="j2s7s300_joint_1" type="continuous">
    <parent link="base" />
    <child link="link_1" />
    <origin xyz="0 0 0.15675" rpy="0 3.141592654 0" />
    <axis xyz="0 0 1" />
  </joint>
  <link name="link_2">
    <inertial>
      <mass value="1" />
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <mesh filename="jaco/link_2_shell.obj" />
      </geometry>
      <material name="link_2_shell">
        <color rgba="0.15 0.16 0.19 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_2_shell.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="jaco/link_2_ring.obj" />
      </geometry>
      <material name="link_2_ring">
        <color rgba="0.78 0.8 0.83 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_2_ring.obj" />
      </geometry>
    </collision>
  </link>
  <joint name="j2s7s300_joint_2" type="revolute">
    <parent link="link_1" />
    <child link="link_2" />
    <origin xyz="0 0.0016 -0.11875" rpy="-1.570796327 0 3.141592654" />
    <axis xyz="0 0 1" />
    <limit lower="0.8203047484" upper="5.462880559" effort="0" velocity="0" />
  </joint>
  <link name="link_3">
    <inertial>
      <mass value="1" />
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <mesh filename="jaco/link_3_shell.obj" />
      </geometry>
      <material name="link_3_shell">
        <color rgba="0.15 0.16 0.19 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_3_shell.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="jaco/link_3_ring.obj" />
      </geometry>
      <material name="link_3_ring">
        <color rgba="0.78 0.8 0.83 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_3_ring.obj" />
      </geometry>
    </collision>
  </link>
  <joint name="j2s7s300_joint_3" type="continuous">
    <parent link="link_2" />
    <child link="link_3" />
    <origin xyz="0 -0.205 0" rpy="-1.570796327 0 0" />
    <axis xyz="0 0 1" />
  </joint>
  <link name="link_4">
    <inertial>
      <mass value="1" />
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <mesh filename="jaco/link_4_shell.obj" />
      </geometry>
      <material name="link_4_shell">
        <color rgba="0.15 0.16 0.19 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_4_shell.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="jaco/link_4_ring.obj" />
      </geometry>
      <material name="link_4_ring">
        <color rgba="0.78 0.8 0.83 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_4_ring.obj" />
      </geometry>
    </collision>
  </link>
  <joint name="j2s7s300_joint_4" type="revolute">
    <parent link="link_3" />
    <child link="link_4" />
    <origin xyz="0 0 -0.205" rpy="1.570796327 0 3.141592654" />
    <axis xyz="0 0 1" />
    <limit lower="0.5235987756" upper="5.759586532" effort="0" velocity="0" />
  </joint>
  <link name="link_5">
    <inertial>
      <mass value="1" />
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <mesh filename="jaco/link_5_shell.obj" />
      </geometry>
      <material name="link_5_shell">
        <color rgba="0.15 0.16 0.19 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_5_shell.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="jaco/link_5_ring.obj" />
      </geometry>
      <material name="link_5_ring">
        <color rgba="0.78 0.8 0.83 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_5_ring.obj" />
      </geometry>
    </collision>
  </link>
  <joint name="j2s7s300_joint_5" type="continuous">
    <parent link="link_4" />
    <child link="link_5" />
    <origin xyz="0 0.2073 -0.0114" rpy="-1.570796327 0 3.141592654" />
    <axis xyz="0 0 1" />
  </joint>
  <link name="link_6">
    <inertial>
      <mass value="1" />
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <mesh filename="jaco/link_6_shell.obj" />
      </geometry>
      <material name="link_6_shell">
        <color rgba="0.15 0.16 0.19 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_6_shell.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="jaco/link_6_ring.obj" />
      </geometry>
      <material name="link_6_ring">
        <color rgba="0.78 0.8 0.83 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_6_ring.obj" />
      </geometry>
    </collision>
  </link>
  <joint name="j2s7s300_joint_6" type="revolute">
    <parent link="link_5" />
    <child link="link_6" />
    <origin xyz="0 0 -0.10375" rpy="1.570796327 0 3.141592654" />
    <axis xyz="0 0 1" />
    <limit lower="1.134464014" upper="5.148721293" effort="0" velocity="0" />
  </joint>
  <link name="link_7">
    <inertial>
      <mass value="1" />
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <mesh filename="jaco/link_7_shell.obj" />
      </geometry>
      <material name="link_7_shell">
        <color rgba="0.15 0.16 0.19 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_7_shell.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="jaco/link_7_fingers.obj" />
      </geometry>
      <material name="link_7_fingers">
        <color rgba="0.55 0.57 0.61 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_7_fingers.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="jaco/link_7_ring.obj" />
      </geometry>
      <material name="link_7_ring">
        <color rgba="0.78 0.8 0.83 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/link_7_ring.obj" />
      </geometry>
    </collision>
  </link>
  <joint name="j2s7s300_joint_7" type="continuous">
    <parent link="link_6" />
    <child link="link_7" />
    <origin xyz="0 0.10375 0" rpy="-1.570796327 0 3.141592654" />
    <axis xyz="0 0 1" />
  </joint>
  <link name="grip">
    <inertial>
      <mass value="1" />
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <mesh filename="jaco/grip_mug.obj" />
      </geometry>
      <material name="grip_mug">
        <color rgba="0.98 0.97 0.94 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/grip_mug.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="jaco/grip_coffee.obj" />
      </geometry>
      <material name="grip_coffee">
        <color rgba="0.33 0.18 0.08 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="jaco/grip_coffee.obj" />
      </geometry>
    </collision>
  </link>
  <joint name="grip_mount" type="fixed">
    <parent link="link_7" />
    <child link="grip" />
    <origin xyz="0 0 -0.16" rpy="3.141592654 0 1.570796327" />
    <axis xyz="0 0 1" />
  </joint>
</robot>